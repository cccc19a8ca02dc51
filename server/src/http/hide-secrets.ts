import { isRecord, type NetworkFile, type NodeTypes, type Tenant } from '@millrace/engine';
import { may, type Principal } from '@millrace/tenants';
import type { z } from 'zod';
import { jsonSchemaOf } from './openapi.ts';
import type { Services } from './route.ts';

type Schema = z.core.JSONSchema.BaseSchema;

/** A reference that names nothing, so a copy that is deployed waits, and never runs with a password that all know. */
const MASK = 'secret://[hidden]';

const mapValues = (record: object, change: (value: unknown, name: string) => unknown): object =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value, name)]));

function masked(file: NetworkFile, nodeTypes: NodeTypes): NetworkFile {
  const schemas = new Map<unknown, Schema | undefined>();

  function inNode(node: unknown): unknown {
    if (!isRecord(node)) return node;
    const nodeType = nodeTypes.get(String(node.type));
    if (!schemas.has(nodeType)) schemas.set(nodeType, nodeType && jsonSchemaOf(nodeType.config));
    return inField(node, schemas.get(nodeType));
  }

  function inField(value: unknown, schema: Schema | boolean | undefined): unknown {
    if (typeof schema !== 'object') return value;
    const { format, properties, oneOf, anyOf } = schema;
    if (format === 'secret') return typeof value === 'string' && value.startsWith('secret://') ? value : MASK;
    if (!isRecord(value)) return value;
    if (format === 'steps') return mapValues(value, inNode);
    if (properties) return mapValues(value, (field, name) => inField(field, properties[name]));
    return (oneOf ?? anyOf ?? []).reduce<unknown>((sofar, choice) => inField(sofar, choice), value);
  }

  return { ...file, nodes: mapValues(file.nodes, inNode) as NetworkFile['nodes'] };
}

/** A version as the caller may see it. Whoever cannot deploy is not shown a value written into a secret field. */
export function shownTo<Version extends { file: NetworkFile }>(
  { principal, tenant, services }: { principal: Principal; tenant: Tenant; services: Services },
  version: Version,
): Version {
  if (may(principal, 'operate', { tenant })) return version;
  return { ...version, file: masked(version.file, services.nodeTypes) };
}
