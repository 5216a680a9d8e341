from evoundo_tui.cli import main

main()
