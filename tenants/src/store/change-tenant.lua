#!lua flags=allow-oom
-- Replaces a tenant's record and the ports that it holds. A full Redis must not stop the operator from suspending.
-- KEYS: tenants, ports, revisions
-- ARGV: tenant id, the record as it was read, the new record, the new ports...
-- Returns 'done', 'stale', or the first port that another tenant holds.
local id = ARGV[1]
if redis.call('HGET', KEYS[1], id) ~= ARGV[2] then return 'stale' end
for index = 4, #ARGV do
  local holder = redis.call('HGET', KEYS[2], ARGV[index])
  if holder and holder ~= id then return ARGV[index] end
end

local held = redis.call('HGETALL', KEYS[2])
for index = 1, #held, 2 do
  if held[index + 1] == id then redis.call('HDEL', KEYS[2], held[index]) end
end
for index = 4, #ARGV do redis.call('HSET', KEYS[2], ARGV[index], id) end
redis.call('HSET', KEYS[1], id, ARGV[3])
redis.call('HINCRBY', KEYS[3], id, 1)
return 'done'
