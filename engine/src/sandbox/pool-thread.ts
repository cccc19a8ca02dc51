import { MessageChannel, Worker } from 'node:worker_threads';
import { messageOf } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { crashed, interrupted, threadFailed, timedOut } from './faults.ts';
import type { Job, Tenancy } from './job.ts';
import { ACTIVITY, CLAIM, type Fault, type FromThread, LOAD_MS, type ThreadData, type ToThread } from './protocol.ts';

/** A slice this long is past the point where a batch stops by itself. */
const STALL_MS = LIMITS.sliceMs + 200;
/** How long past its own limits a thread may stay in one slice before it is ended. */
const KILL_AFTER_MS = LOAD_MS + 5000;
const NOTCH_MS = 1000;
const LAST_RUN = 2 ** 31 - 1;

const sharedCells = (count: number): Int32Array => new Int32Array(new SharedArrayBuffer(count * 4));

/** The main thread's handle on one worker thread. */
export class PoolThread {
  readonly residents = new Set<Tenancy>();
  ended = false;
  /** Whether it was stuck in one slice when last looked at. */
  stalled = false;
  /** Whose batch it was last given, and when. */
  tenant = '';
  usedAt = performance.now();
  readonly #worker: Worker;
  readonly #activity = sharedCells(4);
  readonly #doorbell = sharedCells(1);
  readonly #blocking = new MessageChannel();
  readonly #jobs = new Map<number, { job: Job; claim: Int32Array }>();
  readonly #requeue: (job: Job) => void;
  #lastRun = 0;
  #seen = { slice: -1, at: 0 };

  constructor(entry: URL, requeue: (job: Job) => void) {
    this.#requeue = requeue;
    const blockingPort = this.#blocking.port2;
    this.#worker = new Worker(entry, {
      workerData: { activity: this.#activity, doorbell: this.#doorbell, blockingPort } satisfies ThreadData,
      transferList: [blockingPort],
      resourceLimits: { stackSizeMb: 16 },
      execArgv: [],
      // Without this, esbuild would keep a thread and a process of its own after describing one syntax error.
      env: { ESBUILD_WORKER_THREADS: '0' },
    });
    this.#worker.on('message', (message: FromThread) => void this.#receive(message));
    this.#worker.on('error', (error) => void this.end(crashed(messageOf(error))));
    this.#worker.on('exit', () => void this.end(crashed('its thread exited.')));
    this.#worker.unref();
  }

  get load(): number {
    return this.#jobs.size;
  }

  /** Whether it has been asked to run at a lower priority, which cannot be undone. */
  get givesWay(): boolean {
    return Atomics.load(this.#activity, ACTIVITY.giveWay) > 0;
  }

  /** The longer one slice has held it, the further. */
  giveWay(now: number): void {
    const notches = Math.ceil((now - this.#seen.at) / NOTCH_MS);
    if (notches > Atomics.load(this.#activity, ACTIVITY.giveWay))
      Atomics.store(this.#activity, ACTIVITY.giveWay, notches);
  }

  worksOnlyFor(tenant: string): boolean {
    for (const { job } of this.#jobs.values()) if (job.tenancy.source.tenant !== tenant) return false;
    return true;
  }

  submit(job: Job): void {
    const { tenancy } = job;
    this.tenant = tenancy.source.tenant;
    this.usedAt = performance.now();
    if (!this.residents.has(tenancy)) this.#send({ kind: 'load', functionId: tenancy.id, source: tenancy.source });
    this.residents.add(tenancy);
    this.#lastRun = (this.#lastRun % LAST_RUN) + 1;
    const claim = sharedCells(1);
    this.#jobs.set(this.#lastRun, { job, claim });
    this.#send(job.order(this.#lastRun, claim));
  }

  /** Batches that were already submitted still finish. */
  evict(tenancy: Tenancy): void {
    if (this.residents.delete(tenancy)) this.#send({ kind: 'unload', functionId: tenancy.id });
  }

  /** Gives the function that has stalled the thread, if one has. */
  inspect(now: number): Tenancy | undefined {
    const slice = Atomics.load(this.#activity, ACTIVITY.slice);
    const running = this.#running()?.tenancy;
    if (!running || slice !== this.#seen.slice) this.#seen = { slice, at: now };
    const stuckMs = now - this.#seen.at;
    this.stalled = stuckMs >= STALL_MS;
    const timeoutMs = running?.source.timeoutMs ?? 0;
    if (stuckMs > timeoutMs + KILL_AFTER_MS) void this.end(timedOut(timeoutMs));
    return this.stalled ? running : undefined;
  }

  /** Hands back the chosen batches, unless they have started. */
  withdraw(chosen: (job: Job) => boolean, take = this.#requeue): void {
    for (const [run, { job, claim }] of [...this.#jobs]) {
      if (!chosen(job) || Atomics.compareExchange(claim, 0, CLAIM.queued, CLAIM.withdrawn) !== CLAIM.queued) continue;
      this.#jobs.delete(run);
      take(job);
    }
  }

  /** Gives a tenant's batches an outage. One that has started is stopped by ending the thread. */
  dismiss(tenant: string): void {
    const isTheirs = (job?: Job): boolean => job?.tenancy.source.tenant === tenant;
    this.withdraw(isTheirs, (job) => job.fail(interrupted()));
    if (isTheirs(this.#running()) || (this.load > 0 && this.worksOnlyFor(tenant))) void this.end();
  }

  /** `fault` is for the message that was running. The results before it died too, so its batch must be run again. */
  async end(fault: Fault = interrupted()): Promise<void> {
    if (this.ended) return;
    this.ended = true;
    const guilty = this.#running();
    const index = Atomics.load(this.#activity, ACTIVITY.message);
    // With nobody to blame the next thread may fail as well, so the callers back off, and are told why.
    if (guilty) this.withdraw((job) => job !== guilty);
    const outage = guilty || fault.outage ? interrupted() : threadFailed(fault.detail);
    for (const { job } of this.#jobs.values()) {
      if (job === guilty) job.fail(index === 0 ? fault : outage, index);
      else job.fail(outage);
    }
    this.#jobs.clear();
    this.#blocking.port1.close();
    await this.#worker.terminate();
  }

  #running(): Job | undefined {
    return this.#jobs.get(Atomics.load(this.#activity, ACTIVITY.run))?.job;
  }

  #send(message: ToThread): void {
    this.#worker.postMessage(message);
  }

  async #receive(message: FromThread): Promise<void> {
    const job = this.#jobs.get(message.run)?.job;
    if (!job) return;
    if (message.kind === 'report') {
      this.#jobs.delete(message.run);
      job.finish(message);
    } else if (message.operation === 'read') {
      this.#blocking.port1.postMessage(await job.answer(message));
      Atomics.add(this.#doorbell, 0, 1);
      Atomics.notify(this.#doorbell, 0);
    } else {
      this.#send(await job.answer(message));
    }
  }
}
