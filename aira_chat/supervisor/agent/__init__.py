"""With a model: the supervisor as a ReAct agent. Its tools look up and stage; none writes or approves."""
