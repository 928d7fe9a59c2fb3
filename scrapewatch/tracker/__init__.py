"""The price-tracking service.

`rules` decides, `storage` holds all SQL, and `actions` joins the two in transactions. `jobs` and `web`
call the actions, from the queues and from HTTP.
"""
