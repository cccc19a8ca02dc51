/** A body as a part of larger JSON, on one line: as it was written if it is JSON, and otherwise as a string. */
export function embedded(text: string): string {
  const json = text.trim();
  try {
    JSON.parse(json);
  } catch {
    return JSON.stringify(text);
  }
  // JSON has line breaks only between its tokens.
  return json.replace(/[\r\n]\s*/g, '');
}
