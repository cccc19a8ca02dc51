import { expect, it } from 'vitest';
import { checkRedisInfo } from './redis-checks.ts';

it('takes Redis 7 and later, and nothing older', () => {
  const check = (version: string) => () => checkRedisInfo({ redis_version: version, maxmemory_policy: 'noeviction' });
  expect(check('6.2.14')).toThrow('Redis 6.2.14 is too old');
  expect(check('7.0.0')).not.toThrow();
  expect(check('10.1.0')).not.toThrow();
});
