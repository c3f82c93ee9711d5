"""One file for each stage, named as its key in the manifest. `pipeline.STAGES` declares them.

Each has `run(job)`, which reads its inputs, hands the work to the subject packages, and writes its files. It may have
`prepare(job)`, which fills the model cache with what it would work out on first use, and `forecast(job)`, which says
what a run would cost. Only the pipeline imports a stage, and only to run it.
"""
