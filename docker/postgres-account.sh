#!/bin/bash
# PostgreSQL's image runs this once, on an empty volume. kdflow's account owns one database, and is no superuser.

psql --username=postgres --set=ON_ERROR_STOP=1 --set=password="$KDFLOW_PASSWORD" <<'SQL'
CREATE USER kdflow PASSWORD :'password';
CREATE DATABASE bi OWNER kdflow;
SQL
