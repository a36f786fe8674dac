from gofer.server.cli import main

main()
