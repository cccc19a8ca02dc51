-- Stores a budget, or with no data removes it. Request: {id, most}. Reply: {existed}, or {full}.

local existed = call('HEXISTS', key('budgets'), request.id) == 1
if not data(0) then
  call('HDEL', key('budgets'), request.id)
elseif existed or call('HLEN', key('budgets')) < request.most then
  call('HSET', key('budgets'), request.id, data(0))
else
  return reply({ full = true })
end
return reply({ existed = existed })
