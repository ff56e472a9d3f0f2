Spec=lint=load=render=None
