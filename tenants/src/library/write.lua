-- Replaces or removes one entry of a tenant's library, if it is still the one that was read.
-- KEYS: the entries, the counts and sizes, the entry's earlier versions (newest first).
-- ARGV: its field, its kind, the sealed entry that was read or '', the new one or '' to remove it, and the limits:
--       entries of its kind, bytes of all entries, earlier versions of this one, bytes of all earlier versions.
-- Gives 'written', 'changed', 'too-many' or 'too-large'.
local entries, usage, earlier = KEYS[1], KEYS[2], KEYS[3]
local field, kind, was, becomes = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local mostEntries, mostBytes = tonumber(ARGV[5]), tonumber(ARGV[6])
local mostEarlier, mostEarlierBytes = tonumber(ARGV[7]), tonumber(ARGV[8])

local function used(name)
  return tonumber(redis.call('HGET', usage, name) or 0)
end

if (redis.call('HGET', entries, field) or '') ~= was then return 'changed' end
if was == '' and used(kind) >= mostEntries then return 'too-many' end
if #becomes > #was and used('bytes') + #becomes - #was > mostBytes then return 'too-large' end

if becomes == '' then
  redis.call('HDEL', entries, field)
  redis.call('HINCRBY', usage, kind, -1)
  mostEarlier = 0
else
  redis.call('HSET', entries, field, becomes)
  if was == '' then redis.call('HINCRBY', usage, kind, 1) end
end
redis.call('HINCRBY', usage, 'bytes', #becomes - #was)

local count, bytes = redis.call('LLEN', earlier), used('earlierBytes')
if was ~= '' and mostEarlier > 0 then
  count, bytes = redis.call('LPUSH', earlier, was), bytes + #was
end
while count > 0 and (count > mostEarlier or bytes > mostEarlierBytes) do
  count, bytes = count - 1, bytes - #redis.call('RPOP', earlier)
end
redis.call('HSET', usage, 'earlierBytes', bytes)
return 'written'
