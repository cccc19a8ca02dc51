import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import yazl from 'yazl';
import { batchOf } from '../../../test/support/batch.ts';
import { convert } from './convert.ts';

const SPECTRUM = new URL('../../../../shared/data/csv-spectrum/', import.meta.url);

/** Runs a message to its end, on a new instance each time, as after a crash. Bytes are sent as a binary message. */
async function run(fields, input, type = Buffer.isBuffer(input) ? 'binary' : 'text') {
  const config = convert.config.parse({ from: 'csv', to: 'json', ...fields });
  const body = Buffer.isBuffer(input) ? input.toString('base64') : input;
  const outputs = [];
  let [progress, runs] = [undefined, 0];
  do {
    const batch = batchOf([body], { progress, again: (value) => (progress = value) }, { type });
    progress = undefined;
    const instance = convert.start(config, {});
    const { results, error } = await instance.process(batch).finally(() => instance.close());
    if (error) throw error;
    outputs.push(...results[0].map((output) => ({ ...output, body: output.body.text ?? output.body })));
    runs++;
  } while (progress);
  return {
    runs,
    sent: outputs.filter(({ rejected }) => !rejected).map(({ body }) => body),
    letters: outputs.filter(({ rejected }) => rejected).map(({ body, rejected }) => [rejected.message, body]),
  };
}

async function sent(fields, input, type) {
  const result = await run(fields, input, type);
  expect(result.letters).toEqual([]);
  return result.sent;
}

const rows = async (fields, input, type) => (await sent(fields, input, type)).map((body) => JSON.parse(body));
const refusal = (fields, input) => run(fields, input).then(JSON.stringify, ({ message, fix }) => `${message} ${fix}`);

function zip(parts) {
  const archive = new yazl.ZipFile();
  for (const [path, text] of Object.entries(parts)) archive.addBuffer(Buffer.from(text), path);
  archive.end();
  return buffer(archive.outputStream);
}

describe('reading CSV', () => {
  it('matches the 11 sound cases of csv-spectrum', async ({ skip }) => {
    skip(!existsSync(SPECTRUM), 'csv-spectrum is not in ../shared/data.');
    const read = (path) => readFileSync(new URL(path, SPECTRUM), 'utf8');
    const names = readdirSync(new URL('csvs', SPECTRUM)).filter((name) => !name.startsWith('location'));
    expect(names).toHaveLength(11);
    for (const name of names) {
      expect(await rows({}, read(`csvs/${name}`)), name).toEqual(JSON.parse(read(`json/${name.slice(0, -4)}.json`)));
    }
  });

  const CLEAN = 'id,name,2024\n007,Zoë,€5\n12E3,Al,\n';
  const utf16 = Buffer.from(`\uFEFF${CLEAN}`, 'utf16le');
  it.each([
    ['a BOM and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
    ['CR', CLEAN.replaceAll('\n', '\r')],
    ['semicolons', CLEAN.replaceAll(',', ';')],
    ['tabs', CLEAN.replaceAll(',', '\t')],
    ['spaces after commas', CLEAN.replaceAll(',', ', ')],
    ['a sep= line', `\uFEFFsep=:\r\n${CLEAN.replaceAll(',', ':')}`],
    ['titles', `Stock\nMarch\nAll sites\n${CLEAN}`],
    ['a title with a comma', `Stock, March\n\n${CLEAN.replaceAll(',', ';')}`],
    ['padded titles', `Stock,,\nMade,today,\n,,\n${CLEAN}`],
    ['empty rows', `\n${CLEAN.replaceAll('\n', '\n\n,,\n')}`],
    ['empty columns', CLEAN.replaceAll('\n', ',,\n')],
    ['a header on a given line', `a,b,c\n${CLEAN}`, { headerLine: 2 }],
    ['no header', CLEAN.slice(13), { headerLine: 0, names: ['id', 'name', '2024'] }],
    ['a repeated name, renamed', CLEAN.replace('name', 'id'), { names: ['id', 'name', '2024'] }],
    ['windows-1252', Buffer.from(CLEAN.replace('€', '\x80'), 'latin1'), { charset: 'windows-1252' }],
    ['UTF-16', utf16],
    ['big-endian UTF-16', Buffer.from(utf16).swap16()],
  ])('reads a file with %s as a clean one', async (_name, input, fields = {}) => {
    expect(await sent(fields, input)).toEqual([
      '{"id":"007","name":"Zoë","2024":"€5"}',
      '{"id":"12E3","name":"Al","2024":""}',
    ]);
  });

  it('is not misled by delimiters inside values', async () => {
    expect(await rows({}, 'a;b\n1,5;2,5\n3,5;4,5\n')).toEqual([
      { a: '1,5', b: '2,5' },
      { a: '3,5', b: '4,5' },
    ]);
    expect(await rows({}, 'tags\nx\ny;z\nw\n')).toEqual([{ tags: 'x' }, { tags: 'y;z' }, { tags: 'w' }]);
    expect((await run({}, 'name\nAl\nLee, Bo\nCy\n')).letters).toEqual([
      ['Line 3 has 2 cells, and the table has 1.', 'name\nLee, Bo\n'],
    ]);
    expect(await sent({}, ',__proto__\n0,5" nail\n')).toEqual(['{"column1":"0","__proto__":"5\\" nail"}']);
  });

  it.each([
    ['a,b,a\n1,2,3\n', /Columns 1 and 3 are both named "a".*`names`/],
    ['a,b;c\n1,2;3\n', /by "," or by ";".*`delimiter`/],
    ['Stock, March\na,b,c\n1,2,3\n4,5,6\n', /line 1 or line 2.*`headerLine`/],
    ['name\nLee, Bo\n', /line 1 or line 2.*`headerLine`/],
    ['name,\nAl,\nBo,left\nCy,\n', /line 1 or line 3.*`headerLine`/],
    ['"a,b\n1,2\n', /header, line 1, has a quote/],
    [Buffer.from('a\nZoë\n', 'latin1'), /Line 2 is not utf-8.*`charset`/],
  ])('names the cause and the setting for %j', async (input, expected) => {
    expect(await refusal({}, input)).toMatch(expected);
  });

  it('gives a bad row a letter that fails again as it is, and converts once mended', async () => {
    const input = 'sep=;\nTitle\na;b\n1;2\n3;4;5\n6;"x\n7;"y"\n8;"z"z\n9\n';
    for (const fields of [{}, { headerLine: 3 }]) {
      const { sent: good, letters } = await run(fields, input);
      expect(good).toEqual(['{"a":"1","b":"2"}', '{"a":"7","b":"y"}']);
      expect(letters.map(([message]) => message)).toEqual([
        'Line 5 has 3 cells, and the table has 2.',
        'Line 6 has a quote in cell 2 that is never closed.',
        'Line 8 has text after the closing quote of cell 2.',
        'Line 9 has 1 cell, and the table has 2.',
      ]);
      for (const [, body] of letters) {
        expect(await run(fields, body, 'binary')).toMatchObject({ sent: [], letters: [[expect.any(String), body]] });
        expect(await rows(fields, body.replace(/.*\n$/, 'é;0'), 'binary')).toEqual([{ a: 'é', b: '0' }]);
      }
    }
  });

  it('resumes at the right byte, whatever the charset', async () => {
    const expected = Array.from({ length: 4500 }, (_, n) => ({ n: `${n}`, text: `é${'x'.repeat(n % 150)}\r\n"` }));
    const text = `n,text\r\n${expected.map(({ n, text }) => `${n},"${text}""\r\n`).join('')}last\r\n`;
    for (const [input, charset] of [
      [text],
      [Buffer.from(text, 'latin1'), 'latin1'],
      [Buffer.from(text, 'utf16le'), 'utf-16le'],
    ]) {
      expect(await run({ charset }, input)).toEqual({
        runs: 3,
        sent: expected.map((row) => JSON.stringify(row)),
        letters: [['Line 9002 has 1 cell, and the table has 2.', 'n,text\nlast\n']],
      });
    }
  });

  it('goes on past a line too long to hold, and a quote that stays open as long', async () => {
    const long = `2,${'x'.repeat(4_300_000)}`;
    const { sent: good, letters } = await run({}, `a,b\n1,"open\n${long}\n3,ok\n`);
    expect(good).toEqual(['{"a":"3","b":"ok"}']);
    expect(letters.map(([message, body]) => [message, body.length])).toEqual([
      ['Line 2 has a quote in cell 2 that is never closed.', 12],
      ['Line 3 is longer than 4 MiB.', long.length + 5],
    ]);
  });
});

describe('JSON and JSON Lines', () => {
  it('keeps digits and the order of fields, and rejects only bad lines', async () => {
    const row = '{"b":9007199254740993,"1":100.10,"s":"a \\" ]"}';
    const { sent: good, letters } = await run({ from: 'jsonl' }, `\uFEFF${row}\r\n\r\n{"cut":\r\n [ 1e400 ]`);
    expect(good).toEqual([row, '[1e400]']);
    expect(letters).toEqual([[expect.stringMatching(/^Line 3: It is not JSON/), '{"cut":\n']]);
    const document = `{ "data": [\n ${row}, 2, 3 ] }`;
    expect(await sent({ from: 'json', to: 'jsonl', rows: 'data' }, document)).toEqual([`${row}\n2\n3\n`]);
    expect(await sent({ from: 'json', rows: 'data', rowsPerMessage: 2 }, document)).toEqual([`[${row},2]`, '[3]']);
    expect(await refusal({ from: 'json', rows: 'items' }, document)).toMatch(/no "items".*`rows`/);
    expect(await refusal({ from: 'jsonl' }, '[\n  1,\n  2\n]')).toMatch(/`from: json`/);
    expect(await refusal({ from: 'json' }, '['.repeat(1e6))).toMatch(/100 levels/);
  });
});

describe('writing tables', () => {
  it('lets no formula into CSV, and leaves numbers alone', async () => {
    const cells = ['=1+1', ' @SUM(A1)', '-5', '+1.5e3', '-5+cmd|x', '\tx', false, null, { a: 1 }];
    const input = JSON.stringify(cells.map((cell) => ({ '=h': cell })));
    expect(await sent({ from: 'json', to: 'csv' }, input)).toEqual([
      `'=h\n'=1+1\n' @SUM(A1)\n-5\n+1.5e3\n"'-5+cmd|x"\n"'\tx"\nfalse\n""\n"{""a"":1}"\n`,
    ]);
    const plain = { from: 'json', to: 'csv', escapeFormulas: false, delimiter: 'tab', bom: true, columns: ['b', 'a'] };
    expect(await sent(plain, '{"a":"=1","b":2,"c":3}')).toEqual(['\uFEFFb\ta\n2\t=1\n']);
  });

  it('drops no field that comes late', async () => {
    const { sent: good, letters } = await run({ from: 'jsonl', to: 'csv' }, `${'{"a":1}\n'.repeat(1000)}{"b":2}\n`);
    expect(good).toEqual([`a\n${'1\n'.repeat(1000)}`]);
    expect(letters).toEqual([['Line 1001: It has the field "b", which the first rows lack.', '{"b":2}\n']]);
  });

  it('reads back what it wrote', async () => {
    const text = fc.string({ unit: fc.constantFrom(...',;"\r\n\t <&]>é0=', '😀', '_x0041_') });
    const table = fc.array(fc.record({ id: fc.constant('007'), a: text, b: text }), { minLength: 1 });
    const readers = { csv: {}, xlsx: {}, jsonl: {}, xml: { rows: 'rows.row' } };
    const property = fc.asyncProperty(table, async (records) => {
      for (const [format, fields] of Object.entries(readers)) {
        const [file] = await sent({ from: 'json', to: format, escapeFormulas: false }, JSON.stringify(records));
        expect(await rows({ from: format, ...fields }, file)).toEqual(records);
      }
    });
    await fc.assert(property, { seed: 6, numRuns: 40 });
  });
});

describe('XML', () => {
  it('goes by local names, keeps text as it is, and is written back', async () => {
    const input =
      '\uFEFF<?xml version="1.0"?>\n<n:a xmlns:n="urn:n" n:id="007">\n <b> x </b><b/><c u="kg">1.50<![CDATA[<]]>&#233;</c></n:a>';
    const [json] = await sent({ from: 'xml', lists: ['c'] }, input);
    expect(json).toBe('{"a":{"@id":"007","b":[" x ",""],"c":[{"@u":"kg","#text":"1.50<é"}]}}');
    expect((await sent({ from: 'json', to: 'xml' }, json))[0]).toContain(
      '\n<a id="007"><b> x </b><b></b><c u="kg">1.50&lt;é</c></a>',
    );
    expect((await sent({ to: 'xml' }, 'a b,<\n1,2'))[0]).toContain(
      '<row><a_x0020_b>1</a_x0020_b><_x003C_>2</_x003C_></row>',
    );
    const legacy = Buffer.from('<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>', 'latin1');
    expect(await rows({ from: 'xml' }, legacy)).toEqual([{ a: 'é' }]);
  });

  it.each([
    ['<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', /has a DOCTYPE/],
    ['<a>\n<b>1</b>', /malformed at line 2/],
    ['<a>'.repeat(101), /100 levels/],
  ])('refuses unsound XML (%#)', async (input, expected) => {
    expect(await refusal({ from: 'xml' }, input)).toMatch(expected);
  });
});

describe('xlsx', () => {
  const workbook = (...sheets) =>
    zip({
      'xl/workbook.xml': `<workbook><sheets>${sheets.map((_, n) => `<sheet name="S${n}" r:id="r${n}"/>`).join('')}</sheets></workbook>`,
      'xl/_rels/workbook.xml.rels': `<Relationships>${sheets.map((_, n) => `<Relationship Id="r${n}" Type="x/worksheet" Target="/s${n}.xml"/>`).join('')}</Relationships>`,
      'xl/sharedStrings.xml': '<sst><si><r><t>co</t></r><r><t>de</t></r><rPh><t>x</t></rPh></si></sst>',
      'xl/styles.xml':
        '<styleSheet><numFmt numFmtId="164" formatCode="00000"/><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="14"/><xf numFmtId="21"/></cellXfs></styleSheet>',
      ...Object.fromEntries(sheets.map((cells, n) => [`s${n}.xml`, `<worksheet>${cells}</worksheet>`])),
    });
  const HEADER = '<row r="2"><c r="A2" t="s"><v>0</v></c></row>';
  const VALUES = [
    ['<c s="1"><v>7</v></c>', '00007'],
    ['<c s="2"><v>45351</v></c>', '2024-02-29'],
    ['<c s="2"><v>45351.5</v></c>', '2024-02-29T12:00:00'],
    ['<c s="3"><v>0.75</v></c>', '18:00:00'],
    ['<c><f>A1*2</f><v>19.989999999999998</v></c>', '19.99'],
    ['<c><v>9007199254740993</v></c>', '9007199254740993'],
    ['<c t="b"><v>0</v></c>', 'FALSE'],
  ];
  const SHEET = HEADER + VALUES.map(([cell]) => `<row>${cell}</row>`).join('');

  it('reads cells as they were typed, from the sheet that has them', async () => {
    const expected = VALUES.map(([, code]) => ({ code }));
    expect(await rows({ from: 'xlsx' }, await workbook('', SHEET))).toEqual(expected);
    expect(await rows({ from: 'xlsx', sheet: 'S1' }, await workbook(HEADER, SHEET))).toEqual(expected);
    expect(await refusal({ from: 'xlsx' }, await workbook(HEADER, SHEET))).toMatch(/`sheet` to one of "S0", "S1"/);
  });

  it('refuses what is no workbook, or expands past the limit whatever it declares', async () => {
    expect(await refusal({ from: 'xlsx' }, 'a,b\n')).toMatch(/not an xlsx workbook.*sends: binary/);
    for (const [declared, expected] of [
      [2e9, /expands to more than 64 MiB/],
      [100, /too many bytes/],
    ]) {
      const bytes = await workbook(' '.repeat(1e6));
      bytes.writeUInt32LE(declared, bytes.lastIndexOf('PK\x01\x02', undefined, 'latin1') + 24);
      expect(await refusal({ from: 'xlsx' }, bytes)).toMatch(expected);
    }
    const farFlung = await workbook('<row><c r="XFD1"><v>1</v></c></row>'.repeat(600));
    expect(await refusal({ from: 'xlsx' }, farFlung)).toMatch(/expands to more than 64 MiB/);
  });
});
