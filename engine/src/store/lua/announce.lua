-- Publishes events that no commit carries. Request: {events}.

publish(request.events)
return reply({})
