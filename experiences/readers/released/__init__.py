"""The hashes by which release 0.1.0 knew a log. An erased session left nothing else to know it by.

`hashing`, `chats` and `folders` are frozen, misreadings included. They must not use today's readers.
"""
