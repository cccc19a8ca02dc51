import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { keysOf, readPath } from '../shared/paths.ts';
import { decodeMessage, encodeMessage } from './charsets.ts';
import { readMessage } from './read.ts';
import { messagesIn, onlyMessageIn } from './segments.ts';
import { writeMessage } from './write.ts';

const MSH = 'MSH|^~\\&|LAB|NORTH|EHR|SOUTH|20240101||ORU^R01|17|P|2.5';
const hl7 = (...segments) => `${[MSH, ...segments].join('\r')}\r`;
const read = (text) => JSON.parse(JSON.stringify(readMessage(onlyMessageIn(text))));
const at = (json, ...paths) => paths.map((path) => readPath(json, keysOf(path)));

describe('reading', () => {
  it('gives a path one meaning, whether or not repeats, components and subcomponents follow', () => {
    const rich = read(hl7('PID|||42^^^NORTH&1.2&ISO~43', 'OBX|1', 'NTE|1', 'OBX|2'));
    const paths = ['MSH.9.1', 'MSH.9.2', 'PID.3.1', 'OBX.1.1'];
    expect(at(rich, ...paths)).toEqual(['ORU', 'R01', '42', '1']);
    expect(at(read(hl7('PID|||42', 'OBX|1')), ...paths)).toEqual(['ORU', 'R01', '42', '1']);
    expect(rich.PID).toEqual({ 3: { 1: '42', 4: 'NORTH', '4_2': '1.2', '4_3': 'ISO' }, '3_2': { 1: '43' } });
    expect(rich.segments).toEqual(['MSH', 'PID', 'OBX', 'NTE', 'OBX_2']);
  });

  it('reads escapes and custom separators, and writes both back unchanged (field case 16)', () => {
    const escaped = hl7('OBX|R\\T\\D Lab|\\F\\\\S\\\\R\\\\E\\|a\\.br\\b|\\X41\\|\\H\\hi\\N\\\\T\\|C:\\temp|""');
    const dollar = 'MSH|$~\\&|A||||||ADT$A01|1\rPID|||4^2$$$R\\S\\D';
    const values = Object.values(read(escaped).OBX).map((field) => field[1]);
    expect(values).toEqual(['R&D Lab', '|^~\\', 'a\nb', 'A', '\\H\\hi\\N\\&', 'C:\\temp', '""']);
    expect(at(read(dollar), 'MSH.9.2', 'PID.3.1', 'PID.3.4')).toEqual(['A01', '4^2', 'R$D']);
    for (const text of [escaped, dollar]) expect(writeMessage(read(text))).toBe(text);
  });

  it('writes back any message unchanged, even after its keys were sorted', () => {
    const piece = fc.constantFrom(...'||^^~&\\\\#$ aTEé😀', '\\T\\', '\\.br\\', '\\X0D\\', '\\P\\', '\nx', '\x0b');
    const segment = fc.tuple(fc.constantFrom('OBX', 'NTE', 'Z01', 'PID'), fc.array(piece, { maxLength: 25 }));
    const sorted = (_, value) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value;
    const encodings = fc.constantFrom('^~\\&', '^~\\&#', '$~\\&', '^~\\', '^~', '~^&\\');
    const property = fc.property(encodings, fc.array(segment), fc.constantFrom('', '\r'), (encoding, rest, end) => {
      const text =
        [`MSH|${encoding}|A`, ...rest.map(([name, pieces]) => `${name}|${pieces.join('')}`)].join('\r') + end;
      expect(writeMessage(JSON.parse(JSON.stringify(read(text), sorted)))).toBe(text);
    });
    fc.assert(property, { seed: 16, numRuns: 500 });
  });

  it('gives the same for LF, CRLF, a BOM, empty lines and saved framing', () => {
    const clean = hl7('PID|||42', 'PV1');
    const ends = ['\n', '\r\n', '\r\r\n', '\n \n'].map((end) => clean.replaceAll('\r', end));
    for (const text of [...ends, `\uFEFF${clean}`, `\n${clean}\n\n`, `\x0b${clean}\x1c\r`]) {
      expect(read(text)).toEqual(read(clean));
    }
    expect(at(read(hl7('NTE|one\nBTS: two|3')), 'NTE.1.1', 'NTE.2.1')).toEqual(['one\nBTS: two', '3']);
  });

  it('takes the messages out of a batch, and refuses one whose count is wrong', () => {
    const batch = (count) => `FHS|^~\\&\rBHS|^~\\&\r${hl7('PID|1')}${hl7('PID|2')}BTS|${count}\rFTS|1`;
    expect([...messagesIn(batch(2))].map(readMessage).map(writeMessage)).toEqual([hl7('PID|1'), hl7('PID|2')]);
    expect(() => [...messagesIn(batch(3))]).toThrow('Line 7 says that its batch has 3 messages, but it has 2.');
    expect(() => read(batch(2))).toThrow('This is a batch');
  });

  it.each([
    ['', 'There is no HL7 message'],
    [`Export\n${hl7()}`, 'Line 1 begins "Export"'],
    ['MSH|^^\\&|A', 'does not name its separators'],
    [`${MSH}\r\nNTE|one\r\ntwo`, 'Line 3 begins "two"'],
    [hl7() + hl7(), 'several HL7 messages'],
    [hl7(`OBX${'|'.repeat(100_001)}`), 'more than 100,000'],
  ])('refuses bad text %#, and says where', (text, cause) => expect(() => read(text)).toThrow(cause));
});

describe('writing', () => {
  it('takes a message written by hand, and keeps its text from becoming structure', () => {
    const message = { PID: { 3: 42, 5: { 2: 'a|b^c\rZZZ|\x1c' }, 6: null }, MSH: { 9: { 1: 'ADT', 2: 'A01' } } };
    expect(writeMessage(message)).toBe('MSH|^~\\&|||||||ADT^A01\rPID|||42||^a\\F\\b\\S\\c\\X0D\\ZZZ\\F\\\\X1C\\|\r');
  });

  it('follows edits: a changed value loses its old spelling, and segments come and go', () => {
    const { PID, ...message } = read(hl7('PID|1', 'NTE|a\\.br\\b'));
    message.NTE[1][1] = 'c';
    expect(writeMessage({ ZZ1: { 1: { 1: 'x|y', '1_raw': 'x|y' } }, ...message })).toBe(hl7('NTE|c', 'ZZ1|x\\F\\y'));
  });

  it.each([
    [[], 'no MSH segment'],
    [{ MSH: {}, total: 3 }, '"total" is not a segment'],
    [{ MSH: {}, PID: { name: 'x' } }, 'PID has the key "name"'],
    [{ MSH: {}, PID: { 3: ['a', 'b'] } }, 'PID.3.1 is neither text nor a number'],
    [{ MSH: { 1: 'x' } }, 'not separators'],
    [{ MSH: {}, PID: { 99999999999: 'x' } }, 'more than 100,000'],
  ])('refuses %j', (message, cause) => expect(() => writeMessage(message)).toThrow(cause));
});

it('follows MSH-18 before the setting, and never replaces a character', () => {
  const named = (charset, name = 'Müller') => `${MSH}||||||${charset}\rPID|${name}`;
  const latin = (text) => Buffer.from(text, 'latin1');
  expect(decodeMessage(latin(named('8859/1')), 'utf-8')).toBe(named('8859/1'));
  expect(decodeMessage(latin(named('', '\x80')), 'windows-1252')).toBe(named('', '€'));
  expect(decodeMessage(Buffer.from(`\uFEFF${named('')}`), 'big5')).toBe(named(''));
  expect(decodeMessage(latin(named('en-US', 'Miller')), 'utf-8')).toBe(named('en-US', 'Miller'));
  expect(encodeMessage(named('8859/15', '€'), 'utf-8')).toEqual(latin(named('8859/15', '\xa4')));
  expect(() => decodeMessage(latin(named('')), 'utf-8')).toThrow('not valid utf-8');
  expect(() => decodeMessage(latin(named('CNS 11643-1992')), 'utf-8')).toThrow('not supported');
  expect(() => encodeMessage(named('8859/1', '€'), 'utf-8')).toThrow('a character that iso-8859-1 lacks');
});
