-- Reads dead letters: `ids`, or those after `after` up to `upTo`. It stops at `limit`, or past a few megabytes.
-- Request: {networkUid, ids, after, upTo, limit}. Reply: {letters: [{id, revision, edge, data}], more, last}.

local READ_BYTES = 8 * 1024 * 1024
local index = key('letters', request.networkUid)
local ids = request.ids
  or call('ZRANGE', index, '(' .. (request.after or 0), request.upTo or '+inf', 'BYSCORE', 'LIMIT', 0, request.limit + 1)

local letters, bytes, more = {}, 0, false
for _, id in ipairs(ids) do
  more = #letters >= request.limit or bytes > READ_BYTES
  if more then break end
  if call('ZSCORE', index, id) then
    local letter = record('letter', id)
    letters[#letters + 1] = { id = id, revision = letter.revision, edge = letter.edge, data = attach(letter.sealed) }
    bytes = bytes + #letter.sealed
  end
end
return reply({ letters = letters, more = more, last = call('ZRANGE', index, -1, -1)[1] })
