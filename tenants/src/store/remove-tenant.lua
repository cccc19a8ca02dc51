#!lua flags=allow-oom
-- Ends a tenant and its keys at once. Its record moves to the graves, until all that it stored has been erased.
-- KEYS: tenants, tenant ids, tenant index, keys, the tenant's key index, ports, revisions, graves
-- ARGV: tenant id
-- Returns nothing.
local tenants, ids, index, keys, keyIndex, ports, revisions, graves = unpack(KEYS)
local id = ARGV[1]
local record = redis.call('HGET', tenants, id)
if not record then return end

local name = cjson.decode(record).name
redis.call('HSET', graves, id, record)
redis.call('HDEL', tenants, id)
redis.call('HDEL', ids, name)
redis.call('ZREM', index, name)
redis.call('HDEL', revisions, id)
for _, key in ipairs(redis.call('ZRANGE', keyIndex, 0, -1)) do redis.call('HDEL', keys, key) end
redis.call('DEL', keyIndex)
local held = redis.call('HGETALL', ports)
for at = 1, #held, 2 do
  if held[at + 1] == id then redis.call('HDEL', ports, held[at]) end
end
