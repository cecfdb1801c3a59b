package peak

func init() { Spin = spin }

func spin(rounds int)
