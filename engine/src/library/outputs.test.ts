import { expect, it } from 'vitest';
import { unsent } from './inspectors.ts';
import { inspectPolled } from './outputs.ts';

it('withholds every refused item of a large page, without handing the rest over again for each', async () => {
  const refusal = new Error('Refused.');
  let handed = 0;
  const inspector = {
    type: 'order',
    async inspect(messages) {
      handed += messages.length;
      const bad = messages.findIndex(({ body }) => body === 'bad');
      const results = messages.slice(0, bad < 0 ? undefined : bad).map(() => ({}));
      return { results, error: bad < 0 ? undefined : refusal };
    },
  };
  const page = Array.from({ length: 2000 }, (_, index) => ({ body: index < 500 || index % 3 ? `${index}` : 'bad' }));
  const work = { messages: [unsent('text', 'tick', { body: '' })], hadEffect: true };
  const { results } = await inspectPolled(inspector, 'poll', work, { results: [page] });
  expect(results[0].map(({ body, withheld }) => [body, withheld])).toEqual(
    page.map(({ body }) => [body, body === 'bad' ? refusal : undefined]),
  );
  expect(handed).toBeLessThan(10 * page.length);
});
