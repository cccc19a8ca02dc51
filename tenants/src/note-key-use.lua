-- Records when a key was last used, unless it has been revoked.
-- KEYS: keys, the tenant's key uses
-- ARGV: key id, the time in ISO form
-- Returns nothing.
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 1 then redis.call('HSET', KEYS[2], ARGV[1], ARGV[2]) end
