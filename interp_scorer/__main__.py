from interp_scorer.cli.main import main

main(prog_name="interp-score")
