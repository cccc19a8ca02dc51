#!lua flags=allow-oom
-- Removes a key if it is this tenant's, even when Redis is full.
-- KEYS: keys, the tenant's key index
-- ARGV: key id
-- Returns nothing.
if redis.call('ZREM', KEYS[2], ARGV[1]) == 1 then redis.call('HDEL', KEYS[1], ARGV[1]) end
