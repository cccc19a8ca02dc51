import { FILE_LIMITS, type NetworkFile, parseNetworkFile, type Template } from '@millrace/engine';
import demo from '../../../../examples/demo.yaml?raw';
import orders from '../../../../examples/orders.yaml?raw';
import weather from '../../../../examples/weather.yaml?raw';
import { NETWORK, type Route, route } from '../route.ts';
import { trialRequest } from '../schemas/requests.ts';
import { pageOf, template, trial } from '../schemas/responses.ts';

const EXAMPLES = [
  { name: 'demo', text: demo, description: 'A timer makes up orders, which are priced and routed. It runs by itself.' },
  {
    name: 'orders',
    text: orders,
    description: 'Prices the orders that you send, and routes the large ones to review.',
  },
  { name: 'weather', text: weather, description: 'Splits a CSV file of daily weather into one JSON message a day.' },
];

const templates = (): Template[] =>
  EXAMPLES.map(({ text, ...about }) => ({ ...about, file: parseNetworkFile(text).value as NetworkFile }));

export const draftRoutes: readonly Route[] = [
  route(
    {
      id: 'listTemplates',
      method: 'get',
      path: '/v1/templates',
      summary: 'List example networks to start from.',
      needs: 'key',
      answer: pageOf(template),
    },
    () => ({ items: templates(), next: null }),
  ),
  route(
    {
      id: 'tryNode',
      audit: false,
      method: 'post',
      path: `${NETWORK}/try`,
      summary: 'Run one node of a draft on one message, and commit nothing.',
      needs: 'operate',
      body: trialRequest,
      maxBytes: 2 * FILE_LIMITS.bytes,
      answer: trial,
    },
    ({ network, body }) => network.try(body),
  ),
];
