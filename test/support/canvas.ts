import type { Locator, Page } from 'playwright-core';

export interface Point {
  x: number;
  y: number;
}

/** Hovering first waits until the thing is drawn, at rest and uncovered. */
export async function centreOf(target: Locator): Promise<Point> {
  await target.hover();
  const box = await target.boundingBox();
  if (!box) throw new Error(`${target} is not on the screen.`);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** The canvas as a user has it: things to point at, and a mouse to drag them with. */
export function canvasOf(page: Page) {
  const pointAt = (target: Locator | Point) => ('x' in target ? target : centreOf(target));
  const node = (name: string) => page.locator(`.react-flow__node[data-id="${name}"]`);
  const ids = (selector: string) =>
    page.locator(selector).evaluateAll((all) => all.map((each) => each.getAttribute('data-id')).sort());
  return {
    node,
    output: (name: string) => node(name).locator('.source'),
    input: (name: string) => node(name).locator('.target'),
    label: (from: string, to: string) => page.locator(`.wire-label[data-wire="${from}>${to}"]`),
    nodes: () => ids('.react-flow__node-card'),
    selected: () => ids('.react-flow__node.selected'),
    /** Each as `from>to`. */
    wires: () => ids('.react-flow__edge'),
    async drag(from: Locator | Point, to: Locator | Point) {
      const end = await pointAt(to);
      const start = await pointAt(from);
      await page.mouse.move(start.x, start.y);
      await page.mouse.down();
      await page.mouse.move(start.x + 3, start.y + 3, { steps: 2 });
      await page.mouse.move(end.x, end.y, { steps: 4 });
      await page.mouse.up();
    },
    /** Types into the list that has just been asked for, and takes its first match. */
    async choose(text: string) {
      const list = page.getByRole('dialog').getByRole('combobox');
      await list.waitFor();
      await page.keyboard.type(text);
      await page.keyboard.press('Enter');
      await list.waitFor({ state: 'detached' });
    },
  };
}
