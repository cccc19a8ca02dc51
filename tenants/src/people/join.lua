-- Uses an invitation up, and makes the member, and the account if it is new.
-- KEYS: the tenant's invitations, its members, the account's roles, accounts, account ids, tenants
-- ARGV: tenant id, invitation id, role, account id, email address, account record, '1' if it is new, most members
-- Returns 'done', 'gone' if the invitation is, 'changed' if the account has, 'member' if it is one already, or 'full'.
local invitations, members, roles, accounts, accountIds, tenants = unpack(KEYS)
local tenant, invitation, role, account, email, record, isNew, most = unpack(ARGV)
if redis.call('HEXISTS', invitations, invitation) == 0 or redis.call('HEXISTS', tenants, tenant) == 0 then return 'gone' end
if isNew == '1' then
  if redis.call('HEXISTS', accountIds, email) == 1 then return 'changed' end
elseif redis.call('HGET', accounts, account) ~= record then
  return 'changed'
end
if redis.call('HEXISTS', members, account) == 1 then return 'member' end
if redis.call('HLEN', members) >= tonumber(most) then return 'full' end

-- A spare invitation would let the person back in after being removed.
local all = redis.call('HGETALL', invitations)
for index = 1, #all, 2 do
  if cjson.decode(all[index + 1]).email == email then redis.call('HDEL', invitations, all[index]) end
end
redis.call('HSET', accounts, account, record)
redis.call('HSET', accountIds, email, account)
redis.call('HSET', members, account, role)
redis.call('HSET', roles, tenant, role)
return 'done'
