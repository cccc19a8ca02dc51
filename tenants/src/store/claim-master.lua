#!lua flags=allow-oom
-- Stores the master record unless there is one. A full Redis must not stop a server from starting and draining it.
-- KEYS: master
-- ARGV: master record
-- Returns the record that stands.
redis.call('SET', KEYS[1], ARGV[1], 'NX')
return redis.call('GET', KEYS[1])
