#!lua flags=allow-oom
-- Adds an entry to an audit log, even when Redis is full, and drops the oldest past the limit.
-- KEYS: the log
-- ARGV: sealed entry, how many to keep
-- Returns the entry's id.
return redis.call('XADD', KEYS[1], 'MAXLEN', ARGV[2], '*', 'entry', ARGV[1])
