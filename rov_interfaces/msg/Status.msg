# How the run stands. Any outcome but RUNNING ends it, at this stamp.

string RUNNING=running
string COMPLETED=completed
string TIMEOUT=timeout
string CANCELLED=cancelled
string GROUNDED=grounded
string HIT_WALL=hit_wall
string TETHER_OUT=tether_out
string TETHER_FOULED=tether_fouled
string BATTERY_RESERVE=battery_reserve
string BATTERY_FLAT=battery_flat
string UNSTABLE=unstable

std_msgs/Header header
string outcome
string message    # the cause, in words
string stage      # of guidance: waiting, diving, surveying, assessing, infilling, returning,
                  # surfacing or paused
float64 progress  # share of the route flown, 0 to 1
