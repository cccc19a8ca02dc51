import { Composer, type CST, type Document, type ErrorCode, Lexer, LineCounter, Parser } from 'yaml';
import { MillraceError } from './errors.ts';
import { type Fault, FILE_LIMITS, isTooLarge, TOO_DEEP, TOO_LARGE, TOO_MANY_TOKENS } from './file-limits.ts';

const refusal = (code: string, kind: 'malformed' | 'too-large', { detail, fix }: Fault, line?: number): MillraceError =>
  new MillraceError(code, line ? `Line ${line}: ${detail}` : detail, {
    kind,
    fix,
    errors: [{ path: '', detail, fix, line }],
  });

export const malformed = (fault: Fault, line: number): MillraceError =>
  refusal('MALFORMED_NETWORK', 'malformed', fault, line);

export const tooLarge = (fault: Fault, line?: number): MillraceError =>
  refusal('NETWORK_TOO_LARGE', 'too-large', fault, line);

export const QUOTE_A_STAR = 'If this is text that starts with "*", such as a cron expression, put it in quotes.';
const QUOTE_A_COLON =
  'Check the indentation. Put text that holds ": " in quotes, and code in a block, after "code: |".';
const CHECK_SYNTAX = 'Check the quotes, brackets, commas and indentation on this line and the ones before it.';

const FIXES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  BAD_ALIAS: QUOTE_A_STAR,
  BAD_SCALAR_START: 'Put the value in quotes.',
  BAD_DQ_ESCAPE: 'Double the backslash, or use single quotes.',
  BLOCK_AS_IMPLICIT_KEY: QUOTE_A_COLON,
  BLOCK_IN_FLOW: QUOTE_A_COLON,
  TAG_RESOLVE_FAILED: 'Remove the tag, or put a value that starts with "!" in quotes.',
};

/** The parser's own stack also holds the document, and the scalar being read. */
const DEEPEST_STACK = FILE_LIMITS.depth + 3;

/** A "---" with nothing after it starts a document too, so a few empty ones may stand around the network. */
const MOST_DOCUMENTS = 4;

/** Feeds the parser token by token, to stop at a limit or a stray token before a tree is built. */
function* boundedTokens(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === 'error') return;
    }
    if (parser.stack.length > DEEPEST_STACK) throw tooLarge(TOO_DEEP, lines.linePos(parser.offset).line);
    if (++count > FILE_LIMITS.tokens) throw tooLarge(TOO_MANY_TOKENS, lines.linePos(parser.offset).line);
  }
  yield* parser.end();
}

/** A composer that records only the first fault. Each costs a stack trace, and a file can hold a million. */
const firstFaultComposer = (): Composer => {
  const composer = new Composer({ schema: 'core', resolveKnownTags: false, stringKeys: true, uniqueKeys: false });
  const record: (...fault: unknown[]) => void = Reflect.get(composer, 'onError');
  let found = false;
  const onError = (source: unknown, code: ErrorCode, message: string, isWarning?: boolean): void => {
    if (found || (isWarning && code !== 'TAG_RESOLVE_FAILED')) return;
    found = true;
    record(source, code, message);
  };
  Reflect.set(composer, 'onError', onError);
  return composer;
};

export interface YamlDocument {
  readonly contents: Document.Parsed['contents'];
  lineAt(offset: number): number;
}

/** Parses YAML 1.2, and so JSON, keeping each key as it was written. Aliases and duplicate keys are left to the caller. */
export const parseYaml = (saved: string): YamlDocument => {
  if (isTooLarge(saved)) throw tooLarge(TOO_LARGE);
  const text = saved.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const lines = new LineCounter();
  const lineAt = (offset: number): number => lines.linePos(Math.max(0, Math.min(offset, text.length - 1))).line;
  let contents: YamlDocument['contents'] = null;
  let documents = 0;
  for (const document of firstFaultComposer().compose(boundedTokens(text, lines), true, text.length)) {
    const [error] = document.errors;
    if (error) {
      const line = lineAt(error.pos[0]);
      const starred = /(^|[:,[-])\s*\*/.test(text.slice(lines.lineStarts[line - 1], error.pos[0]).slice(-200));
      const cause = error.message.slice(0, 200).replace(/[\p{Cc}\p{Cf}]/gu, '?');
      const fix = FIXES[error.code] ?? (starred ? QUOTE_A_STAR : CHECK_SYNTAX);
      throw malformed({ detail: `This is not valid YAML or JSON. ${cause}.`, fix }, line);
    }
    const isEmpty = !document.contents || document.contents.range[0] === document.contents.range[1];
    if (++documents > MOST_DOCUMENTS || (contents && !isEmpty)) {
      const fault = { detail: 'Another YAML document starts here.', fix: 'Keep one network in each file.' };
      throw malformed(fault, lineAt(document.range[0]));
    }
    if (!isEmpty) contents = document.contents;
  }
  return { contents, lineAt };
};
