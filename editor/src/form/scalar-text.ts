const LITERAL = /^(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?|"[^"\\]*")$/;
const EXACT_DIGITS = 15;

/** Reads typed text as the first of `types` that it spells. Quotes force text, and a number that would round stays text. */
export function readScalar(text: string, types: readonly string[]): unknown {
  if (types.every((type) => type === 'string') || !LITERAL.test(text.trim())) return text;
  const value: unknown = JSON.parse(text.trim());
  const rounds =
    typeof value === 'number' && !Number.isSafeInteger(value) && text.replace(/\D/g, '').length > EXACT_DIGITS;
  return !rounds && types.includes(value === null ? 'null' : typeof value) ? value : text;
}

export function writeScalar(value: unknown, types: readonly string[]): string {
  if (value === undefined) return '';
  return typeof value === 'string' && readScalar(value, types) !== value ? `"${value}"` : String(value);
}
