# Creates Temporal's tables, or brings them up to this image's version.
set -eu

migrate() {
  tool="temporal-sql-tool --plugin mysql8 --ep mysql -p 3306 -u temporal --db $1"
  $tool setup-schema -v 0.0
  $tool update-schema -d "/etc/temporal/schema/mysql/v8/$2/versioned"
}

migrate temporal temporal
migrate temporal_visibility visibility
