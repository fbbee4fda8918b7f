from agent_app.memory import compaction, tidying
from agent_app.memory.actions import forgetting
from agent_app.memory.search import embedding
from agent_app.memory.search.index import INDEX_CHANGED
from agent_app.models.conversation import TURN_FINISHED
from amaya_site.jobs.registry import BULK, Job, Limit, Queue, register

# Not bulk work: the user is still talking, and what has left the prompt is missed until it is summarised.
_COMPACTING = Limit("compaction", workers=2)

register(Job("compaction", Queue.SLOW, compaction.next_due, compaction.compact, _COMPACTING, (TURN_FINISHED,)))
register(Job("tidying", Queue.SLOW, tidying.next_due, tidying.tidy, BULK, (TURN_FINISHED,)))
register(
    Job("embedding", Queue.SLOW, embedding.next_due, embedding.embed_waiting, BULK, (TURN_FINISHED, INDEX_CHANGED))
)
register(Job(forgetting.JOB, Queue.SLOW, forgetting.next_due, forgetting.make_final, BULK))
