name: orders
description: Makes up orders on a timer, prices them, and sends the large ones for review.
nodes:
  clock: { type: timer, every: 2s, position: { x: 10, y: -120 } }
  shop:
    type: processor
    description: Makes up an order on each tick.
    position: { x: 260, y: 0 }
    code: |
      const catalogue = [
        { sku: 'flour', price: 4 },
        { sku: 'sieve', price: 18 },
        { sku: 'millstone', price: 240 },
      ];

      export default function (message) {
        const product = catalogue[Math.floor(Math.random() * catalogue.length)];
        const qty = 1 + Math.floor(Math.random() * 5);
        return { id: message.json().scheduledAt, simulated: true, items: [{ ...product, qty }] };
      }
  intake:
    type: external
    description: Send your own orders here.
    position: { x: 260, y: 180 }
    sends: json
  price:
    type: processor
    position: { x: 520, y: 90 }
    code: |
      export default function (message) {
        const order = message.json();
        return { ...order, total: order.items.reduce((sum, item) => sum + item.qty * item.price, 0) };
      }
  triage:
    type: router
    position: { x: 830, y: 90 }
    bits:
      - { path: total, gte: 200 }
      - { path: total, lt: 200 }
    bitNames: [large, small]
    routes: { "0b01": [review], "0b10": [ship] }
  # Made-up orders end at these two nodes, so nothing piles up when nobody is receiving.
  review:
    type: processor
    position: { x: 1100, y: 0 }
    code: |
      export default async function (message, context) {
        const order = message.json();
        await context.table.increment('orders held for review');
        return order.simulated ? null : { ...order, status: 'held for review' };
      }
  ship:
    type: processor
    position: { x: 1100, y: 180 }
    code: |
      export default async function (message, context) {
        const order = message.json();
        await context.table.increment('orders shipped');
        return order.simulated ? null : { ...order, status: 'shipped' };
      }
  outbox:
    type: external
    description: Receive your own orders here.
    position: { x: 1360, y: 90 }
edges:
  - { from: clock, to: shop }
  - { from: shop, to: price }
  - { from: intake, to: price }
  - { from: price, to: triage }
  - { from: triage, to: review }
  - { from: triage, to: ship }
  - { from: review, to: outbox }
  - { from: ship, to: outbox }
tests:
  your own orders come out with a status, and are counted:
    table: { orders shipped: 7 }
    steps:
      - { send: intake, body: { items: [{ qty: 1, price: 240 }] } }
      - { send: intake, body: { items: [{ qty: 2, price: 4 }] } }
    expect:
      received:
        outbox:
          - match: { total: 240, status: held for review }
          - match: { total: 8, status: shipped }
      table: { orders held for review: 1, orders shipped: 8 }
  made-up orders are priced, and do not pile up:
    steps: [{ fire: clock, at: "2026-01-05T09:00:00Z" }]
    expect:
      received:
        triage: [{ match: { id: "2026-01-05T09:00:00.000Z", simulated: true } }]
        outbox: []
