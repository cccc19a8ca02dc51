-- Stores a tenant's consent to a link, if its field still holds what was read.
-- KEYS: the tenant's consents. ARGV: the field, what was read or '', the consent, the most consents.
-- Gives 'written', 'changed' or 'too-many'.
if (redis.call('HGET', KEYS[1], ARGV[1]) or '') ~= ARGV[2] then return 'changed' end
if ARGV[2] == '' and redis.call('HLEN', KEYS[1]) >= tonumber(ARGV[4]) then return 'too-many' end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
return 'written'
