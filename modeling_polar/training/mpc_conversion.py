"""The command that converts the authors' MPC-BERT checkpoint. The code is in `hub.mpc_conversion`."""

from ..hub.mpc_conversion import convert, main, read_variables

__all__ = ["convert", "main", "read_variables"]

if __name__ == "__main__":
    main()
