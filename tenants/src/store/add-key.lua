-- Stores a key.
-- KEYS: keys, the tenant's key index
-- ARGV: key id, key record
-- Returns nothing.
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
redis.call('ZADD', KEYS[2], 0, ARGV[1])
