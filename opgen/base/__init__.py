"""What every other package uses: findings, limits, file access, text helpers and worker processes."""
