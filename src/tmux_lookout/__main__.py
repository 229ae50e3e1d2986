from tmux_lookout.cli import main

main()
