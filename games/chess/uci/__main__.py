from games.chess.uci import main

main()
