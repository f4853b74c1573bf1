"""The database, and all the SQL that reads or writes it.

Each table has one owning module, named `*_table.py`, and no other module writes to it. Queries that join the tables
of several owners are in `overviews`, and only read. A function here takes the `Home`, so no caller holds a connection.
"""
