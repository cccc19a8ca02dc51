-- Stores a tenant and its first key, unless the name is taken.
-- KEYS: tenants, tenant ids, tenant index, keys, the tenant's key index, master
-- ARGV: tenant id, name, tenant record, key id, key record, the master key's fingerprint
-- Returns 1 if the name is this tenant's, which it also is when the call is resent; -1 under another master key; else 0.
if cjson.decode(redis.call('GET', KEYS[6]) or '{}').fingerprint ~= ARGV[6] then return -1 end
local holder = redis.call('HGET', KEYS[2], ARGV[2])
if holder then return holder == ARGV[1] and 1 or 0 end

redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
redis.call('HSET', KEYS[2], ARGV[2], ARGV[1])
redis.call('ZADD', KEYS[3], 0, ARGV[2])
redis.call('HSET', KEYS[4], ARGV[4], ARGV[5])
redis.call('ZADD', KEYS[5], 0, ARGV[4])
return 1
