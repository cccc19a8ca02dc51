import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import { type Connect, MillraceError, messageOf, Outage } from '@millrace/engine';
import { CONNECT_MS, guardedLookup, refused } from './agent.ts';
import { codeOf } from './answer.ts';
import { mayReach, type Rules } from './guard.ts';

type Target = Parameters<Connect>[0];

/** The engine's `Connect`. `signal` covers only the connecting. */
export async function openSocket({ host: written, port, signal }: Target, rules: () => Rules): Promise<Socket> {
  const host = written.replace(/^\[(.*)\]$/, '$1');
  if (!host || !Number.isInteger(port) || port < 1 || port > 65_535) {
    throw new MillraceError('BAD_ADDRESS', 'Cannot connect without a host and a port from 1 to 65535.', {
      fix: "Check the host and the port in the node's settings.",
    });
  }
  if (isIP(host) && !mayReach(host, rules())) throw refused(host);
  const socket = connect({ host, port, lookup: guardedLookup(rules), noDelay: true, keepAlive: true });
  const timer = setTimeout(() => socket.destroy(new Error('it timed out')), CONNECT_MS);
  try {
    await once(socket, 'connect', { signal });
    return socket;
  } catch (cause) {
    socket.destroy();
    if (cause instanceof MillraceError) throw cause;
    if (signal?.aborted && signal.reason?.name !== 'TimeoutError') throw signal.reason;
    const reason = signal?.aborted ? 'it timed out' : codeOf(cause) || messageOf(cause);
    throw new Outage('CONNECT_FAILED', `Cannot connect to ${host}, port ${port}: ${reason}.`, {
      fix: 'Check the host and the port, and that the service is up.',
      cause,
    });
  } finally {
    clearTimeout(timer);
  }
}
