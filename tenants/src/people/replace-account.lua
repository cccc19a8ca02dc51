#!lua flags=allow-oom
-- Replaces an account, unless it or its roles have changed since they were read.
-- KEYS: accounts, the account's roles
-- ARGV: account id, the record as read, the new record, then each tenant id and role as read
-- Returns 1, or 0 if something has changed.
if redis.call('HGET', KEYS[1], ARGV[1]) ~= ARGV[2] or redis.call('HLEN', KEYS[2]) * 2 ~= #ARGV - 3 then return 0 end
for index = 4, #ARGV, 2 do
  if redis.call('HGET', KEYS[2], ARGV[index]) ~= ARGV[index + 1] then return 0 end
end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
return 1
