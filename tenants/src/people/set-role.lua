#!lua flags=allow-oom
-- Changes a member's role, or removes the member. An account goes with its last membership.
-- KEYS: the tenant's members, the account's roles, accounts, account ids
-- ARGV: tenant id, account id, the role as read, the new role or '' to remove, '1' if the last owner may go
-- Returns 'done', 'changed' if the role is no longer the one read, or 'last-owner'.
local members, roles, accounts, accountIds = unpack(KEYS)
local tenant, account, before, after, ownerless = unpack(ARGV)
if redis.call('HGET', members, account) ~= before then return 'changed' end
if before == 'owner' and after ~= 'owner' and ownerless ~= '1' then
  local owners = 0
  for _, role in ipairs(redis.call('HVALS', members)) do
    if role == 'owner' then owners = owners + 1 end
  end
  if owners == 1 then return 'last-owner' end
end

if after ~= '' then
  redis.call('HSET', members, account, after)
  redis.call('HSET', roles, tenant, after)
  return 'done'
end
redis.call('HDEL', members, account)
redis.call('HDEL', roles, tenant)
if redis.call('EXISTS', roles) == 0 then
  redis.call('HDEL', accountIds, cjson.decode(redis.call('HGET', accounts, account)).email)
  redis.call('HDEL', accounts, account)
end
return 'done'
