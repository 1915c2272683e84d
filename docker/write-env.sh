#!/bin/sh
# Writes the .env that docker-compose.yml reads, with random passwords. It keeps every setting that is already there.
# It also lets the containers' users read the files that they mount, which a strict umask hides from them.
set -eu
cd "$(dirname "$0")/.."
chmod -R a+rX docker/mysql-accounts.sh docker/postgres-account.sh docker/temporal docker/config/simulators.yaml
chmod a+rx docker/config

umask 077
touch .env

add() {
  grep -q "^$1=" .env && return
  [ -z "$(tail -c 1 .env)" ] || echo >> .env
  echo "$1=$2" >> .env
  echo "Added $1 to .env"
}

add CONFIG_FILE simulators.yaml
add CONFIG_GROUP "$(id -g)"
for account in MYSQL_ROOT MYSQL_APPLY MYSQL_WORKER MYSQL_TEMPORAL POSTGRES_ROOT POSTGRES_KDFLOW MSSQL_SA CONSOLE; do
  # SQL Server insists on three kinds of character.
  add "${account}_PASSWORD" "Kd0$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"
done
