/** What `--demo` prints: commands that work as pasted. */
export function demoGuide(url: string, key: string, link: string): string {
  const network = `${url}/v1/tenants/demo/networks/orders`;
  const curl = (path: string, json?: object): string =>
    [
      `  curl -s '${network}/${path}' -H 'Authorization: Bearer ${key}'`,
      ...(json ? [`-H 'Content-Type: application/json' -d '${JSON.stringify(json)}'`] : []),
    ].join(' ');
  return [
    '',
    'The tenant "demo" is running the network "orders", in which a timer makes up an order every two seconds.',
    `Its key: ${key}`,
    '',
    'Send an order of your own:',
    curl('nodes/intake/messages', { id: 'A-1', items: [{ sku: 'millstone', qty: 2, price: 240 }] }),
    '',
    'Receive it, priced and routed. It is offered again until its receipt is acknowledged:',
    curl('nodes/outbox/receive', { waitMs: 5000, leaseMs: 1000 }),
    '',
    'See what each node has done:',
    curl('status'),
    '',
    'Watch it in the editor. The link works once, within 15 minutes; after that, sign in with the key:',
    `  ${link}`,
    '',
  ].join('\n');
}
