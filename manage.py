#!/usr/bin/env python
from experience_site.cli import main

if __name__ == "__main__":
    main()
