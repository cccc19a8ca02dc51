-- Deletes dead letters, or replaces the content of one that still has `revision`.
-- Request: {networkUid, ids} or {networkUid, ids: [id], revision, content: {data, bulk}}. Reply: {changed}, a count.

local changed = 0
assert(not request.content or bulkIsKept(request.content.bulk), 'the upload expired')
for _, id in ipairs(request.ids) do
  local letter = call('ZSCORE', key('letters', request.networkUid), id) and record('letter', id)
  if letter and not request.content then
    removeLetter(request.networkUid, letter)
    changed = changed + 1
  elseif letter and letter.revision == request.revision then
    storeLetter(letter, request.content)
    changed = changed + 1
  end
end
return reply({ changed = changed })
