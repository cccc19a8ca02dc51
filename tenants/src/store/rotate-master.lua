#!lua flags=allow-oom
-- Replaces the master record and every tenant's record, unless any of them has changed since it was read.
-- KEYS: master, tenants, graves
-- ARGV: the master record as read, the new one, then for each record: the index of its hash in KEYS, id, as read, new
-- Returns 1 if it was done, else 0.
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
if redis.call('HLEN', KEYS[2]) + redis.call('HLEN', KEYS[3]) ~= (#ARGV - 2) / 4 then return 0 end
for at = 3, #ARGV, 4 do
  if redis.call('HGET', KEYS[tonumber(ARGV[at])], ARGV[at + 1]) ~= ARGV[at + 2] then return 0 end
end

for at = 3, #ARGV, 4 do redis.call('HSET', KEYS[tonumber(ARGV[at])], ARGV[at + 1], ARGV[at + 3]) end
redis.call('SET', KEYS[1], ARGV[2])
return 1
