"""One file for each stage, named as its key in the manifest. `pipeline.STAGES` declares them.

Each has `run(job)`, which reads its inputs, hands the work to the subject packages, and writes its files. It may have
`prepare(job)`, which fills the model cache with what it would work out on first use, and one for a chat describer has
`forecast(job, is_ready)`, which says what it would send. Only the pipeline imports a stage, and only to run it.
"""
