-- Stores an invitation, and drops those that have expired.
-- KEYS: the tenant's invitations
-- ARGV: invitation id, its record, the time now in ISO form, its life in ms, how many a tenant may have
-- Returns 1, or 0 if the tenant has too many.
local all = redis.call('HGETALL', KEYS[1])
for index = 1, #all, 2 do
  if cjson.decode(all[index + 1]).expiresAt <= ARGV[3] then redis.call('HDEL', KEYS[1], all[index]) end
end
if redis.call('HLEN', KEYS[1]) >= tonumber(ARGV[5]) then return 0 end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
redis.call('PEXPIRE', KEYS[1], ARGV[4])
return 1
