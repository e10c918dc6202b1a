import sys

from experience_client.cli import main

sys.exit(main())
