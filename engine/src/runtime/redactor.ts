const HIDDEN = '[secret]';
/** Anything shorter would blank out ordinary words, and hide next to nothing. */
const SHORTEST = 4;
/** A longer spelling is known by this much of its start and by its length, so a long secret costs no more. */
const HEAD = 64;
/** What ends a text that was cut short. */
const CUT = '…';
const SHORTEST_FIELD = 8;
const MOST_FIELDS = 20;
const MOST_REMEMBERED = 2000;

/** The Base64 of `value` where `offset` bytes come before it, less the characters that its neighbours share. */
function base64Within(value: string, offset: number): string {
  const bytes = Buffer.from(' '.repeat(offset) + value);
  return bytes.toString('base64').slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
}

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

/** How a value looks once it has been put in JSON, a URL, a form, a host name or a Basic header. */
function spellingsOf(value: string): string[] {
  const text = value.trim().toWellFormed();
  return [
    value,
    text,
    text.toLowerCase(),
    inJson(text),
    inJson(inJson(text)),
    encodeURI(text),
    encodeURIComponent(text),
    new URLSearchParams({ '': text }).toString().slice(1),
    Buffer.from(value).toString('base64'),
    ...[0, 1, 2].map((offset) => base64Within(value, offset)),
  ].filter((spelling) => spelling.length >= SHORTEST);
}

/** A function takes a JSON secret apart, so its fields are hidden too. Short ones are mostly ports and user names. */
function fieldsOf(value: string): string[] {
  try {
    const fields = value.trimStart().startsWith('{') ? Object.values(JSON.parse(value)) : [];
    return fields
      .filter((field): field is string => typeof field === 'string' && field.length >= SHORTEST_FIELD)
      .slice(0, MOST_FIELDS);
  } catch {
    return [];
  }
}

/** The spellings that start with the same `SHORTEST` characters. */
interface Group {
  /** Head → the length of the longest spelling that it starts. */
  readonly lengths: Map<string, number>;
  readonly headLengths: Set<number>;
}

/** Takes known values out of text, in one pass however many there are. */
export class Redactor {
  /** The least recently used first. */
  readonly #values = new Set<string>();
  readonly #groups = new Map<string, Group>();

  get isEmpty(): boolean {
    return this.#values.size === 0;
  }

  remember(value: string): void {
    if (value.length < SHORTEST) return;
    if (!this.#values.delete(value)) this.#index(value);
    if (this.#values.add(value).size <= MOST_REMEMBERED) return;
    for (const old of [...this.#values].slice(0, MOST_REMEMBERED / 2)) this.#values.delete(old);
    this.#groups.clear();
    for (const kept of this.#values) this.#index(kept);
  }

  /** `isCut` says that the text stops short, perhaps in the middle of a value. So does a final "…". */
  hide(text: string, isCut = false): string {
    if (this.isEmpty) return text;
    if (!isCut && text.endsWith(CUT)) return this.hide(text.slice(0, -1), true) + CUT;
    let shown = '';
    let hiddenTo = 0;
    for (let at = 0; at <= text.length - SHORTEST; at++) {
      const length = this.#lengthAt(text, at, isCut);
      if (length === 0) continue;
      if (at >= hiddenTo) shown += text.slice(hiddenTo, at) + HIDDEN;
      hiddenTo = Math.max(hiddenTo, at + length);
    }
    return shown + text.slice(hiddenTo);
  }

  #index(value: string): void {
    for (const spelling of [value, ...fieldsOf(value)].flatMap(spellingsOf)) {
      // A copy, since a slice would keep the whole spelling in memory.
      const head = structuredClone(spelling.slice(0, HEAD));
      const start = head.slice(0, SHORTEST);
      const group: Group = this.#groups.get(start) ?? { lengths: new Map(), headLengths: new Set() };
      group.lengths.set(head, Math.max(group.lengths.get(head) ?? 0, spelling.length));
      group.headLengths.add(head.length);
      this.#groups.set(start, group);
    }
  }

  /** Of the longest spelling that starts there. */
  #lengthAt(text: string, at: number, isCut: boolean): number {
    const group = this.#groups.get(text.slice(at, at + SHORTEST));
    if (!group) return 0;
    const rest = text.slice(at, at + HEAD);
    if (isCut && rest.length < HEAD) {
      for (const head of group.lengths.keys()) if (head.startsWith(rest)) return rest.length;
    }
    let longest = 0;
    for (const length of group.headLengths) longest = Math.max(longest, group.lengths.get(rest.slice(0, length)) ?? 0);
    return longest;
  }
}
