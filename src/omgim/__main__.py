from omgim.cli.main import main

raise SystemExit(main())
