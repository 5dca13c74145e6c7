"""What each job asks of this machine, or of a cluster."""

from doubleq.experiment.costs import MB, evaluation_cost, exact_cost, training_cost

# Not mem_mb: a limit on that would also cut the requests of a cluster's jobs to the login node's size.
if "local_mem_mb" not in workflow.global_resources:
    workflow.register_resource("local_mem_mb", capacity.machine_memory() // MB)


def cost_of_training(wildcards):
    gpu = USER.device == "cuda" or (USER.device == "auto" and workflow.non_local_exec)
    return training_cost(runs_by_folder()[wildcards.run].run, gpu=gpu)


def cost_of_evaluating(wildcards):
    return evaluation_cost(evaluations_by_key()[wildcards.run, wildcards.key].run)


def longest_first(wildcards, **_):
    """So that the cores finish together."""
    return 0 if workflow.remote_exec else round(cost_of_training(wildcards).seconds)


def straight_after_training(wildcards):
    """Ahead of the runs that wait, which are no longer, so that results and faults show as they come."""
    return longest_first(wildcards) + 1


def resources_for(cost_of):
    """A job that is already on its node has been given these, and does not work them out again."""

    def local_mem_mb(wildcards):
        return cost_of(wildcards).memory // MB if workflow.local_exec else None

    def mem_mb(wildcards, attempt):
        return cluster.memory_request(cost_of(wildcards), attempt)

    def runtime(wildcards, attempt):
        return cluster.minutes_request(cost_of(wildcards), attempt, USER)

    return {} if workflow.remote_exec else {"local_mem_mb": local_mem_mb, "mem_mb": mem_mb, "runtime": runtime}


def gpu_resource(name):
    return lambda wildcards: cluster.gpu_request(runs_by_folder()[wildcards.run].run, USER).get(name)
